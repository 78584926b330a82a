"""Runs the benchmark in `gazebench.writing.report`. See `--help`."""

from gazebench.writing.report import main

if __name__ == "__main__":
    main()
