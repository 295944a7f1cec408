#!/bin/sh
# Asks the problem's own output validator, in validator/, and turns its 42 and 43 into 0 and 1.
# Usage: check.sh [VALIDATOR FLAGS...] INPUT ANSWER OUTPUT
flags=
while [ $# -gt 3 ]; do flags="$flags $1"; shift; done
script=$(find validator -name '*.py' | sort | head -n 1)
if [ -n "$script" ]; then
  validator="python3 $script"
else
  validator=./.validator
  if [ ! -x .validator ] || [ -n "$(find validator -newer .validator)" ]; then
    compiler=cc
    [ -z "$(find validator -name '*.cc' -o -name '*.cpp')" ] || compiler=c++
    find validator \( -name '*.c' -o -name '*.cc' -o -name '*.cpp' \) \
      -exec $compiler -O2 -o ".validator.$$" {} + && mv ".validator.$$" .validator || exit 2
  fi
fi
feedback=$(dirname "$3")/feedback/
mkdir "$feedback"
$validator "$1" "$2" "$feedback" $flags < "$3"
status=$?
cat "$feedback"*message.txt 2> /dev/null
case $status in
  42) exit 0 ;;
  43) exit 1 ;;
  *) echo "the validator exited with $status"; exit 2 ;;
esac
