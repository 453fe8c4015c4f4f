"""The tasks. Each supplies its metrics, trivial rules, test of skill, tables and wording."""
