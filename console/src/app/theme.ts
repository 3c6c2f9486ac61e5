import {
  alpha,
  type CSSVariablesResolver,
  createTheme,
  type MantineColorsTuple,
  type MantineThemeColors,
} from '@mantine/core';

const shades = (list: string): MantineColorsTuple =>
  list.split(' ').map((hex) => `#${hex}`) as unknown as MantineColorsTuple;

const BELOW_THE_INPUT = ['label', 'input', 'description', 'error'];

/** Darker than Mantine's own, so that badges and buttons pass WCAG AA in both themes. */
export const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  primaryColor: 'indigo',
  primaryShade: 6,
  defaultRadius: 'md',
  cursorType: 'pointer',
  respectReducedMotion: true,
  colors: {
    indigo: shades('eef2ff e0e7ff c7d2fe a5b4fc 9aa3fb 6366f1 4f46e5 4338ca 3730a3 312e81'),
    teal: shades('ecfdf5 d1fae5 a7f3d0 6ee7b7 34d399 10b981 047857 046c4e 065f46 064e3b'),
    orange: shades('fffbeb fef3c7 fde68a fcd34d fbbf24 f59e0b b45309 a04a0b 92400e 78350f'),
    red: shades('fef2f2 fee2e2 fecaca fca5a5 f98b8b ef4444 d02020 b91c1c 991b1b 7f1d1d'),
    blue: shades('f0f9ff e0f2fe bae6fd 7dd3fc 38bdf8 0ea5e9 0369a1 065f92 075985 0c4a6e'),
    grape: shades('fdf4ff fae8ff f5d0fe f0abfc e879f9 d946ef a21caf 941a9f 86198f 701a75'),
    gray: shades('f8f8fa f1f1f4 e9e9ee e2e2e8 cfcfd8 9d9da9 62626f 4a4a56 33333d 1c1c23'),
    dark: shades('e6e6ec c2c2cc a3a3b0 74747f 35353f 2b2b34 212128 19191f 131318 0d0d11'),
  },
  headings: {
    fontWeight: '620',
    sizes: { h1: { fontSize: '1.45rem' }, h2: { fontSize: '1rem' }, h3: { fontSize: '0.9rem' } },
  },
  components: {
    Badge: { defaultProps: { variant: 'light', radius: 'sm', tt: 'none', fw: 560, lts: 0 } },
    Paper: { defaultProps: { radius: 'md' } },
    InputWrapper: { defaultProps: { inputWrapperOrder: BELOW_THE_INPUT } },
    Modal: { defaultProps: { closeButtonProps: { 'aria-label': 'Close' } }, styles: { title: { fontWeight: 620 } } },
    Drawer: { defaultProps: { closeButtonProps: { 'aria-label': 'Close' } }, styles: { title: { fontWeight: 620 } } },
    Notification: { defaultProps: { withBorder: true, closeButtonProps: { 'aria-label': 'Dismiss' } } },
    Switch: { defaultProps: { withThumbIndicator: false } },
    Tooltip: { defaultProps: { events: { hover: true, focus: true, touch: false } } },
  },
});

const TINTED = ['indigo', 'teal', 'orange', 'red', 'blue', 'grape', 'gray'] as const;

/** Mantine's own tints for the dark theme come out darker than the page that they lie on. */
const darkTints = (colors: MantineThemeColors): [string, string][] =>
  TINTED.flatMap((name) => [
    [`--mantine-color-${name}-light`, alpha(colors[name][5], 0.18)],
    [`--mantine-color-${name}-light-hover`, alpha(colors[name][5], 0.26)],
    [`--mantine-color-${name}-light-color`, colors[name][2]],
  ]);

export const cssVariables: CSSVariablesResolver = ({ colors }) => ({
  variables: {},
  light: {
    '--mantine-color-text': colors.gray[9],
    '--mantine-color-placeholder': '#71717e',
    '--canvas': colors.gray[0],
    '--line': colors.gray[3],
    '--wash': colors.gray[1],
  },
  dark: {
    ...Object.fromEntries(darkTints(colors)),
    '--mantine-color-placeholder': '#92929f',
    '--mantine-color-error': colors.red[4],
    '--canvas': colors.dark[8],
    '--line': colors.dark[4],
    '--wash': colors.dark[6],
  },
});
