// Finds where records start in UTF-8 text. It does not judge them: the server does.

const [QUOTE, BACKSLASH, SPACE, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = new TextEncoder().encode(
  '"\\ {}[]',
);

/** Yields {at} after each line end of CSV that is not within a quoted cell. */
export function* csvStarts(text, newline, delimiters) {
  let quoted = false;
  let mayOpen = true; // only at the start of a cell, or as the second half of a doubled quote
  for (let i = 0; i < text.length; i++) {
    const byte = text[i];
    if (quoted) {
      quoted = byte !== QUOTE;
    } else if (byte === QUOTE) {
      quoted = mayOpen;
    } else if (byte !== SPACE) {
      mayOpen = byte === newline || delimiters.includes(byte);
      if (byte === newline) yield { at: i + 1 };
    }
  }
}

/** Yields {at, inArray} for each object of JSON that stands at the top, or in an array at the top. */
export function* jsonStarts(text) {
  let depth = 0;
  let quoted = false;
  let inArray = false;
  for (let i = 0; i < text.length; i++) {
    const byte = text[i];
    if (quoted) {
      if (byte === BACKSLASH) i++;
      quoted = byte !== QUOTE;
    } else if (byte === QUOTE) {
      quoted = true;
    } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      if (depth === 0) inArray = byte === OPEN_BRACKET;
      if (byte === OPEN_BRACE && depth === Number(inArray)) yield { at: i, inArray };
      depth++;
    } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
      depth--;
    }
  }
}
