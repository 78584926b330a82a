"""Runs the benchmark in `gazebench.clips`. See `--help`."""

from gazebench.clips import main

if __name__ == "__main__":
    main()
