"""Runs the benchmark in `gazebench.long_run`. See `--help`."""

from gazebench.long_run import main

if __name__ == "__main__":
    main()
