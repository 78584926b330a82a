"""Runs the benchmark in `gazebench.peers`. See `--help`."""

from gazebench.peers import main

if __name__ == "__main__":
    main()
