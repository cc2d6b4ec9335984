"""The open files of an editor and their partners on disk, without the protocol."""
