"""Runs the benchmark in `gazebench.shortcuts`. See `--help`."""

from gazebench.shortcuts import main

if __name__ == "__main__":
    main()
