# the end of a call, or a new value, closes a file
import os, tempfile
folder = tempfile.TemporaryDirectory()
path = os.path.join(folder.name, "note")
def save():
    handle = open(path, "w")
    handle.write("kept")
save()
print(open(path).read())
handle = open(path, "a")
handle.write("!")
handle = None
print(open(path).read())
