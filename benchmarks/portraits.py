"""Runs the benchmark in `gazebench.portraits`. See `--help`."""

from gazebench.portraits import main

if __name__ == "__main__":
    main()
