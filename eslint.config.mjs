import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['**/target/', '**/.jitscope/', '**/*.min.js'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs' } },
  { files: ['crates/jitscope-report/page/**'], languageOptions: { sourceType: 'module', globals: globals.browser } },
  { files: ['crates/jitscope-cli/tests/browser/**'], languageOptions: { globals: globals.browser } },
];
