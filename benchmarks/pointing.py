"""Runs the benchmark in `gazebench.pointing.report`. See `--help`."""

from gazebench.pointing.report import main

if __name__ == "__main__":
    main()
