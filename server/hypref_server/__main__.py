from hypref_server.cli.main import main

main(prog_name="hypref")
