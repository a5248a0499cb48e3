"""The program that runs a student's code. The sandbox sees this folder, so it holds no secret."""
