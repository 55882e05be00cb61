from rarefault.cli.app import script

script()
