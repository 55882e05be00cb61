from rarefault.cli.app import main

main()
