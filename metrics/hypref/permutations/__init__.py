"""Permutation trees and their scores, on bare permutations."""
