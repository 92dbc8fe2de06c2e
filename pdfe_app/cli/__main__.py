"""`python -m pdfe_app.cli` is the `pdfe` command."""

from pdfe_app.cli import main

if __name__ == "__main__":
    main()
