MESSAGES = {
    "with_numbers": "With the sums in place:",
    "lu": "LU factors",
    "lu_meaning": "The matrix on the left is written as a product LU. Gaussian elimination leaves the upper triangle U, and L records the multiples of each row that it subtracted.",
    "forward": "Forward substitution",
    "forward_meaning": "Call the right side h, and solve {system} from the top, by {rule}.",
    "backward": "Back substitution",
    "backward_meaning": "Call the unknowns β, and solve {system} from the bottom, by {rule}.",
}
