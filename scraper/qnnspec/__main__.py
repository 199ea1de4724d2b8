from qnnspec.cli.main import main

main()
