"""Makes a document whole before it is printed, or says what would be lost. `page/whole.ts` measures."""
