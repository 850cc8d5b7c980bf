from livetrack.cli import main

main(prog_name="livetrack")
