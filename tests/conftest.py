import gc

# pytest keeps every test in memory, and the default setting walks them all again and again.
gc.set_threshold(50_000)
