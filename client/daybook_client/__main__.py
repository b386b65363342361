from daybook_client.cli import main

main()
