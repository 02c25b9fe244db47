import { checksum } from './hash';

let sum: number = 0;
for (let i = 0; i < 60000; i++) sum += checksum('x'.repeat(1000) + i);
console.log(sum);
