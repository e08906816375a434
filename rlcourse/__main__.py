from rlcourse.commands.cli import main

main(prog_name="rlcourse")
