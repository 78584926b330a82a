"""Runs the benchmark in `gazebench.speed`. See `--help`."""

from gazebench.speed import main

if __name__ == "__main__":
    main()
