import signal

# A shell starts background jobs with SIGINT ignored. The commands would inherit that, and tests of Ctrl-C would hang.
signal.signal(signal.SIGINT, signal.default_int_handler)
