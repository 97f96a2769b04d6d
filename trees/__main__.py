"""`python -m trees` is the command `trees`."""

from trees.cli import main

if __name__ == "__main__":
    main(prog_name="trees")
