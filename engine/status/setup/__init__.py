"""First run: a vault, a theme and a model. The console and the command line share these steps."""
