# Write down every idea; `golf gen` keeps the shortest combination that passes.
height = int(input())
#@ choose
for row in range(height):
    print("*" * {@ (row + 1) @| -~row @})
#@ or
stars = ""
for _ in "." * height:
    stars += "*"
    print(stars)
#@ end
