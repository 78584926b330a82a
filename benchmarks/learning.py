"""Runs the benchmark in `gazebench.learning`. See `--help`."""

from gazebench.learning import main

if __name__ == "__main__":
    main()
