# Write down every idea; `golf gen` keeps the shortest combination that passes.
def p(grid):
    # Results go through JSON, so tuples count as lists.
    return {@ [list(column) for column in zip(*grid)] @| [*zip(*grid)] @}
