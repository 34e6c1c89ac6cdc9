# The task's and the algorithm's settings as they stand.
name: fast
