"""The calls that a tree makes in its tests, examples and case files. Start at `reader.EvidenceReader`."""
