"""Prints the modules that no file of a project can hide, and then all the standard ones."""

import sys

print(*sys.builtin_module_names, *sys.modules, "os", "site", "stat", "posixpath")

import pkgutil

found = [module.name for module in pkgutil.iter_modules()]
print(*found, *getattr(sys, "stdlib_module_names", ()))
