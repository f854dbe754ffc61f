// The bundler takes style sheets that a script imports.
declare module '*.css';
