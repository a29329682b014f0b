#!/bin/sh
# For `git bisect run`: builds the commit, and then asks `spvsweep check` about it.
#
#     bisect.sh BUILD_COMMAND CHECK_ARGUMENT...
#
# A mistyped command or argument says nothing of the commit, so it stops the bisection with 255.

sh -c "$1"
case $? in
    0) shift ;;
    # The shell could not start the command.
    126 | 127) exit 255 ;;
    # A commit that does not build is skipped, or the previous build would be judged in its place.
    *) exit 125 ;;
esac

# After a build that worked, a program that is not there has been misnamed.
spvsweep check --must-exist "$@"
status=$?
case $status in
    0 | 1 | 125) exit $status ;;
    *) exit 255 ;;
esac
