class InputError(Exception):
    """Something that the user can put right. The message names the file, the cause and the fix."""
