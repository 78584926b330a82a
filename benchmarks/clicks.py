"""Runs the benchmark in `gazebench.clicks`. See `--help`."""

from gazebench.clicks import main

if __name__ == "__main__":
    main()
