"""`python -m openceres`."""

from openceres.cli.main import main

main()
