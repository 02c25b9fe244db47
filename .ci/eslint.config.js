'use strict';
// The packages are found through NODE_PATH, which .ci/run sets.
const js = require('@eslint/js');
const globals = require('globals');

const browserScripts = ['src/export/html/*.js'];

module.exports = [
  { ignores: ['**/target/'] },
  js.configs.recommended,
  { ignores: browserScripts, languageOptions: { globals: globals.node } },
  { files: ['**/*.js'], ignores: browserScripts, languageOptions: { sourceType: 'commonjs' } },
  { files: browserScripts, languageOptions: { sourceType: 'module', globals: globals.browser } },
];
