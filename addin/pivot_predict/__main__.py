"""python -m pivot_predict: the command, for when its folder is not on the PATH."""

from pivot_predict.cli.app import main

if __name__ == "__main__":
    main()
