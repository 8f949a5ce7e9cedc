from eupas.cli import main

main()
