"""What follows a report: the gate, comparisons, segments, change, means and plans."""
