"""Runs the benchmark in `gazebench.fine_tuning`. See `--help`."""

from gazebench.fine_tuning import main

if __name__ == "__main__":
    main()
