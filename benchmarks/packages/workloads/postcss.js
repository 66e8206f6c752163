// Turns a style sheet's pixels into rems, with a source map.
const postcss = require('postcss');
const { installedText } = require('../inputs.js');
const { run } = require('../run.js');

const css = installedText('bootstrap/dist/css/bootstrap.css');
const toRem = {
  postcssPlugin: 'to-rem',
  Declaration: {
    'font-size'(declaration) {
      if (declaration.value.endsWith('px')) declaration.value = `${parseFloat(declaration.value) / 16}rem`;
    },
  },
};

run(24, async () => {
  const result = await postcss([toRem]).process(css, { from: 'in.css', to: 'out.css', map: { inline: false, prev: false } });
  return [result.css, result.map.toString()];
});
