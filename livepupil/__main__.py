from livepupil.cli.app import main

main()
