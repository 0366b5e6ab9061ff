from eatlab.cli import run

run()
