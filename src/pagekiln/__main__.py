from pagekiln.cli import main

main(prog_name="pagekiln")
