#!/bin/sh
# For `git bisect run`: builds the commit, and then asks `spvsweep check` about it.
#
#     bisect.sh BUILD_COMMAND CHECK_ARGUMENT...

# A commit that does not build is skipped. Otherwise the previous build would be judged in its place.
sh -c "$1" || exit 125
shift

spvsweep check "$@"
status=$?
case $status in
    0 | 1 | 125) exit $status ;;
    # A mistyped argument says nothing of the commit, so it stops the bisection.
    *) exit 255 ;;
esac
