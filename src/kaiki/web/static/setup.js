// What the server gives once: the words in each language, the examples and the limits.

export const setup = await (await fetch("/setup")).json();
