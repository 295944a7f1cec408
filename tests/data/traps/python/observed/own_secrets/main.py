# So does a package, whose import may have an effect.
import json, secrets
print(json.dumps([1]))
