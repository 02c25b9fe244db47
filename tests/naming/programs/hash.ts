export function checksum(text: string): number {
  let state = 7;
  for (let i = 0; i < text.length; i++) {
    state = (Math.imul(state, 31) + text.charCodeAt(i)) % 1000003;
  }
  return state;
}
