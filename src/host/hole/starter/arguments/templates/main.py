# Write down every idea; `golf gen` keeps the shortest combination that passes.
import sys

for word in sys.argv[1:]:
    print({@ "".join(reversed(word)) @| word[::-1] @})
